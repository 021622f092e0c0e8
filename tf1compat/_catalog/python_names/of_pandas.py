"""What pandas has lost since 0.24, and the windows that went just before."""

from tf1compat._catalog.python_names.tables import ALWAYS, MEMBERS, adapted, gone, merged, moved, ours

_STATISTICS = "apply corr count cov kurt max mean median min quantile skew std sum var".split()

# fmt: off
MEMBERS["pandas"] = "pandas_members"
ours("pandas", "pandas_calls", "TimeGrouper ewma ewmstd ewmvar value_counts")
ours("pandas", "pandas_calls", " ".join(f"{kind}_{name}" for kind in ("expanding", "rolling") for name in _STATISTICS))
moved("pandas", "", "datetime=datetime.datetime np=numpy")
moved("pandas", "pandas", "SparseArray=arrays.SparseArray scatter_matrix=plotting.scatter_matrix")
gone("pandas", "Float64Index Int64Index UInt64Index", "Use pandas.Index with a dtype.")
gone("pandas", "Panel", "Use a DataFrame with a MultiIndex.")
gone("pandas", "SparseDataFrame SparseSeries", "Use pandas.SparseDtype.")
gone("pandas", "read_msgpack to_msgpack", "Convert the file with pandas 0.25.")
moved("pandas.io.json", "pandas", "json_normalize")
moved("pandas.compat", "io", "BytesIO StringIO")
merged("pandas", "tools")
merged("pandas.tools", "plotting", "pandas.plotting")
merged("pandas.util", "testing", "pandas.testing")
adapted("pandas", "read_csv read_table", "pandas_calls.read_csv", (1, 0), """date_parser delim_whitespace
    error_bad_lines infer_datetime_format mangle_dupe_cols prefix skip_footer squeeze tupleize_cols warn_bad_lines""")
adapted("pandas", "read_excel", "pandas_calls.read_excel", (1, 0), "encoding parse_cols sheetname skip_footer")
adapted("pandas", "concat", "pandas_calls.concat", (1, 0), "join_axes")
adapted("pandas", "get_dummies", "pandas_calls.get_dummies", (2,), ALWAYS)
adapted("pandas", "to_datetime", "pandas_calls.to_datetime", (3,))
adapted("pandas", "date_range", "pandas_calls.date_range", (2,), "closed freq")
# fmt: on
