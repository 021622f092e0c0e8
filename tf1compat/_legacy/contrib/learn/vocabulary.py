"""Numbers words and other categories. Attribute names are 1.15's, since pickles and scripts hold them."""

import collections
import itertools
import re
from typing import Any, Dict, Iterable, Iterator, List

import numpy as np

from tf1compat._legacy.contrib.learn import pickles
from tf1compat.errors import InvalidValueError

#: An acronym, the first word of CamelCase, or a run of word characters, apostrophes and hyphens.
TOKENIZER_RE = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|[\w'-]+")


def tokenizer(iterator: Iterable[str]) -> Iterator[List[str]]:
    return map(TOKENIZER_RE.findall, iterator)


class CategoricalVocabulary:
    """Numbers categories from 1 as they are met. Once frozen, it gives 0 for new ones."""

    def __init__(self, unknown_token: Any = "<UNK>", support_reverse: bool = True) -> None:
        self._unknown_token, self._support_reverse, self._freeze = unknown_token, support_reverse, False
        self._freq: Dict[Any, int] = collections.defaultdict(int)
        self._renumber([])

    def _renumber(self, categories: List[Any]) -> None:
        ordered = [self._unknown_token, *categories]
        self._mapping = dict(zip(ordered, itertools.count()))
        if self._support_reverse:
            self._reverse_mapping = ordered

    def __len__(self) -> int:
        return len(self._mapping)

    def freeze(self, freeze: bool = True) -> None:
        self._freeze = freeze

    def get(self, category: Any) -> int:
        if not self._freeze and category not in self._mapping:
            self._mapping[category] = len(self)
            if self._support_reverse:
                self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: Any, count: int = 1) -> None:
        if self.get(category) > 0:
            self._freq[category] = self._freq.get(category, 0) + count

    def trim(self, min_frequency: int, max_frequency: int = -1) -> None:
        """Keeps the categories whose counts lie strictly between the limits, and numbers the most frequent first."""
        ceiling = max_frequency if max_frequency > 0 else float("inf")
        counts = {category: count for category, count in self._freq.items() if min_frequency < count < ceiling}
        self._renumber(sorted(counts, key=lambda category: (-counts[category], isinstance(category, str), category)))
        self._freq = counts

    def reverse(self, class_id: int) -> Any:
        if not self._support_reverse:
            raise InvalidValueError("This vocabulary cannot be reversed. Make it with support_reverse=True.")
        return self._reverse_mapping[class_id]


def _finish(vocabularies: List[Any], min_frequency: int) -> None:
    for vocabulary in vocabularies:
        if min_frequency > 0:
            vocabulary.trim(min_frequency)
        vocabulary.freeze()


def _padded(values: Any, length: int, dtype: Any) -> Any:
    row = np.zeros(length, dtype)
    row[: len(values)] = values
    return row


class VocabularyProcessor:
    """Turns documents into rows of word numbers, cut or padded with 0 to one length."""

    def __init__(
        self, max_document_length: int, min_frequency: int = 0, vocabulary: Any = None, tokenizer_fn: Any = None
    ) -> None:
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or tokenizer

    def fit(self, raw_documents: Any, unused_y: Any = None) -> "VocabularyProcessor":
        for word in itertools.chain.from_iterable(self._tokenizer(raw_documents)):
            self.vocabulary_.add(word)
        _finish([self.vocabulary_], self.min_frequency)
        return self

    def transform(self, raw_documents: Any) -> Iterator[Any]:
        for words in self._tokenizer(raw_documents):
            numbers = [self.vocabulary_.get(word) for word in itertools.islice(words, self.max_document_length)]
            yield _padded(numbers, self.max_document_length, np.int64)

    def fit_transform(self, raw_documents: Any, unused_y: Any = None) -> Iterator[Any]:
        self.fit(raw_documents)
        return self.transform(raw_documents)

    def reverse(self, documents: Any) -> Iterator[str]:
        return (" ".join(map(self.vocabulary_.reverse, numbers)) for numbers in documents)

    def save(self, filename: Any) -> None:
        """Writes a pickle that TensorFlow 1.15 can open too."""
        pickles.save(self, filename, _PICKLED_AS)

    @classmethod
    def restore(cls, filename: Any) -> Any:
        """Opens what `save` wrote, here or in 1.15. Like any pickle, the file must be one that you trust."""
        return pickles.load(filename, _PICKLED_AS)


class ByteProcessor:
    """Turns documents into rows of UTF-8 bytes, cut or padded with 0 to one length."""

    def __init__(self, max_document_length: int) -> None:
        self.max_document_length = max_document_length

    def fit(self, x: Any) -> None:
        """Bytes need no vocabulary."""

    def transform(self, x: Any) -> Iterator[Any]:
        for document in x:
            encoded = document.encode() if isinstance(document, str) else bytes(document)
            yield _padded(list(encoded[: self.max_document_length]), self.max_document_length, np.uint8)

    def fit_transform(self, x: Any) -> Iterator[Any]:
        return self.transform(x)

    def reverse(self, x: Any) -> Iterator[str]:
        """A row that is not valid UTF-8, such as one cut inside a character, becomes ""."""
        for row in x:
            try:
                text = row.astype(np.uint8).tobytes().rstrip(b"\0").decode()
            except UnicodeDecodeError:
                text = ""
            yield text


def _is_missing(value: Any) -> bool:
    return isinstance(value, float) and value != value


def _table_rows(table: Any) -> Any:
    return table.to_numpy() if hasattr(table, "to_numpy") else table


class CategoricalProcessor:
    """Numbers the values of a table, with a vocabulary per column unless `share` is set. NaN becomes 0."""

    def __init__(self, min_frequency: int = 0, share: bool = False, vocabularies: Any = None) -> None:
        self.min_frequency, self.share, self.vocabularies_ = min_frequency, share, vocabularies

    def freeze(self, freeze: bool = True) -> None:
        for vocabulary in self.vocabularies_:
            vocabulary.freeze(freeze)

    def fit(self, x: Any, unused_y: Any = None) -> "CategoricalProcessor":
        for row in _table_rows(x):
            if self.vocabularies_ is None:
                common = CategoricalVocabulary()
                self.vocabularies_ = [common if self.share else CategoricalVocabulary() for _ in row]
            for column, value in enumerate(row):
                if not _is_missing(value):
                    self.vocabularies_[column].add(value)
        _finish(self.vocabularies_, self.min_frequency)
        return self

    def transform(self, x: Any) -> Iterator[Any]:
        self.freeze()
        for row in _table_rows(x):
            yield np.array([self.vocabularies_[column].get(value) for column, value in enumerate(row)], np.int64)

    def fit_transform(self, x: Any, unused_y: Any = None) -> Iterator[Any]:
        self.fit(x)
        return self.transform(x)


_PACKAGE = "tensorflow.contrib.learn.python.learn.preprocessing"
_PICKLED_AS = {
    tokenizer: f"{_PACKAGE}.text",
    VocabularyProcessor: f"{_PACKAGE}.text",
    CategoricalVocabulary: f"{_PACKAGE}.categorical_vocabulary",
}
