"""A package index in a folder, with toy releases. Its TensorFlow is a pointer to the one that runs the tests."""

import sysconfig
import zipfile

PURE, COMPILED = "py3-none-any", f"py3-none-{sysconfig.get_platform().replace('-', '_').replace('.', '_')}"
FOR_ANOTHER_PYTHON = "cp37-cp37m-manylinux1_x86_64"
OUR_NEEDS = "fissix packaging pip pyyaml setuptools six tensorflow-estimator tf-slim tomlkit uv h5py protobuf keras"


def publish(index, name, version, date, requires=(), files=None, tag=PURE):
    folder, stem = index / name, f"{name.replace('-', '_')}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    contents = {
        **(files or {}),
        f"{stem}.dist-info/METADATA": "\n".join(metadata) + "\n",
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    with zipfile.ZipFile(folder / f"{stem}-{tag}.whl", "w") as wheel:
        for path, text in contents.items():
            wheel.writestr(path, text)
        wheel.writestr(f"{stem}.dist-info/RECORD", "".join(f"{path},,\n" for path in contents))
    with open(folder / "index.html", "a") as page:
        page.write(f'<a href="{stem}-{tag}.whl" data-upload-time="{date}T00:00:00Z">{stem}-{tag}.whl</a>\n')


def fill(index):
    for name in OUR_NEEDS.split():
        publish(index, name, "3.0", "2015-01-01")
    publish(index, "keras", "2.15.0", "2023-11-01")
    pointer = {"real.pth": sysconfig.get_path("purelib") + "\n"}
    publish(index, "tensorflow", "2.15.1", "2024-03-08", ["numpy>=1.23.5,<2", "keras>=2.15,<2.16"], pointer)
    publish(index, "tensorflow", "2.14.0", "2023-09-26", ["numpy>=1.23.5"], {"tensorflow.py": "1 / 0"})
    publish(index, "tensorflow", "2.22.1", "2026-11-01", ["numpy>=1.26"])
    publish(index, "tf-keras", "2.22.0", "2026-11-01")
    for version, date in (("1.14.0", "2018-01-06"), ("1.23.5", "2022-11-20"), ("1.26.0", "2023-09-16")):
        publish(index, "numpy", version, date, tag=COMPILED)
    publish(index, "numpy", "2.1.0", "2024-08-18", tag=COMPILED)
    publish(index, "pandas", "0.23.0", "2018-05-15", tag=FOR_ANOTHER_PYTHON)
    publish(index, "pandas", "1.1.3", "2020-10-05", tag=COMPILED)
    publish(index, "pandas", "2.2.0", "2024-01-20", tag=COMPILED)
    for version, date in (("0.9.0", "2017-05-01"), ("0.10.5", "2018-04-06"), ("0.26.0", "2022-09-06")):
        publish(index, "gym", version, date, ["pyglet"])
    for version, date in (("1.3.0", "2017-11-01"), ("9.0", "2026-06-01")):
        publish(index, "pyglet", version, date)
    publish(index, "tflearn", "0.3.2", "2017-06-01", ["numpy<1.16", "tensorflow-gpu<2", "gym"])
    publish(index, "tflearn", "0.5.0", "2020-11-01")
    publish(index, "a-stranger", "1.0", "2016-01-01")
    publish(index, "toolz", "0.9", "2018-01-01", files={"toolz.py": "from fractions import gcd\n"})
    publish(index, "munch", "1.0", "2018-01-01", files={"munch.py": "async = 1\n"})
    publish(index, "munch", "2.0", "2020-06-01", files={"munch.py": "RELEASE = 2\n"})
    publish(
        index, "tf-helpers", "1.0", "2018-01-01", files={"helpers.py": "import tensorflow as tf\nOLD = tf.Session\n"}
    )
    publish(index, "model-zoo", "1.0", "2019-01-01", ["tflearn"])
    for version, date in (("1.5.4", "2019-01-01"), ("1.14.1", "2024-08-21"), ("1.15.0", "2025-01-03")):
        publish(index, "scipy", version, date, ["numpy"], tag=COMPILED)
