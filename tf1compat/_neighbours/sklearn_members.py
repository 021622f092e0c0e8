"""Importing this gives scikit-learn's vectorizers their old way to list the features."""

from tf1compat._neighbours import members
from tf1compat._neighbours.optional import needed

_extraction = needed("sklearn.feature_extraction")

for _kind in (_extraction.text.CountVectorizer, _extraction.DictVectorizer):
    members.add(_kind, get_feature_names=lambda vectorizer: vectorizer.get_feature_names_out().tolist())
