"""HParamDef, the form in which a meta graph stores HParams."""

from tf1compat._backend.contrib.messages import classes, describe

_entry = describe("HparamEntry", "string key = 1", "HParamDef.HParamType value = 2")
_entry.options.map_entry = True
_definition = describe("HParamDef", "repeated HParamDef.HparamEntry hparam = 1")
_definition.nested_type.extend(
    [
        *(describe(f"{kind.title()}List", f"repeated {kind} value = 1") for kind in "bytes float int64 bool".split()),
        describe(
            "HParamType",
            "int64 int64_value = 1",
            "float float_value = 2",
            "bytes bytes_value = 3",
            "bool bool_value = 7",
            "HParamDef.Int64List int64_list = 4",
            "HParamDef.FloatList float_list = 5",
            "HParamDef.BytesList bytes_list = 6",
            "HParamDef.BoolList bool_list = 8",
            one_of="kind",
        ),
        _entry,
    ]
)

HParamDef = classes(_definition)["HParamDef"]
