"""Packages the module of a CMake build as a self-contained wheel. `./bootstrap wheel` runs it.

Usage: build_wheel.py BUILD_DIRECTORY OUTPUT_DIRECTORY
"""

import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parent.parent

# One header of each library that is compiled into the module, relative to an include directory.
HEADERS = (
    "CGAL/version.h",
    "boost/version.hpp",
    "eigen3/Eigen/Core",
    "fast_float/fast_float.h",
    "gudhi/Simplex_tree.h",
    "hera/wasserstein/wasserstein.h",
    "hera/wasserstein.h",
)


def run_module(*arguments: str | Path) -> None:
    """Run a module of this interpreter, with its scripts, such as patchelf, on the PATH."""
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = [sys.executable, "-m", *arguments]
    subprocess.run(command, check=True, env=os.environ | {"PATH": search_path})


def read_output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def find_module(build_directory: Path) -> Path:
    """Return the module that was built for this interpreter."""
    suffix = ".abi3.so" if sys.version_info >= (3, 12) else sysconfig.get_config_var("EXT_SUFFIX")
    return build_directory / "python" / "ballast" / f"_core{suffix}"


def list_dependency_files(module: Path) -> list[Path]:
    """Return the shared libraries that `module` loads, and the HEADERS that exist."""
    libraries = re.findall(r"=> (/.*) \(0x", read_output("ldd", module))
    prefix = Path(os.environ.get("CONDA_PREFIX", "/usr"))
    headers = [root / "include" / header for root in {prefix, Path("/usr")} for header in HEADERS]
    return [path.resolve() for path in [*map(Path, libraries), *headers] if path.exists()]


def read_debian_notices(file: Path) -> dict[str, str]:
    """Return the licence texts for `file`, by package name; empty if no package owns it."""
    if shutil.which("dpkg-query") is None:
        return {}
    # With a merged /usr, a package may list the file under /lib.
    owners = read_output("dpkg-query", "--search", file, str(file).removeprefix("/usr"))
    if not owners:
        return {}
    package = owners.split(": ")[0].split(", ")[0]
    name = package.split(":")[0]
    text = Path("/usr/share/doc", name, "copyright").read_text(errors="replace")
    notices = {name: f"{read_output('dpkg-query', '--show', package)}\n{text}"}
    for path in map(Path, re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text)):
        if path.is_file():
            notices[path.name] = path.read_text()
    return notices


def read_conda_notices(file: Path) -> dict[str, str]:
    """Like `read_debian_notices`, for a file in a conda environment."""
    prefix = next((path for path in file.parents if (path / "conda-meta").is_dir()), None)
    if prefix is None:
        return {}
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if str(file.relative_to(prefix)) not in package["files"]:
            continue
        licences = Path(package.get("extracted_package_dir", prefix), "info", "licenses")
        texts = [path.read_text(errors="replace") for path in licences.rglob("*") if path.is_file()]
        title = f"{package['name']} {package['version']} ({package.get('license')})"
        return {package["name"]: "\n\n".join([title, *texts])}
    return {}


def read_nanobind_notices() -> dict[str, str]:
    nanobind = importlib.metadata.distribution("nanobind")
    texts = [file.read_text() for file in nanobind.files or [] if file.name == "LICENSE"]
    robin_map = Path(str(nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h")))
    return {
        "nanobind": "\n\n".join([f"nanobind {nanobind.version}", *texts]),
        "robin-map": robin_map.read_text().partition("*/")[0],
    }


def write_notices(files: Iterable[Path], output_directory: Path) -> None:
    notices = read_nanobind_notices()
    for file in files:
        file_notices = read_conda_notices(file) or read_debian_notices(file)
        if not file_notices:
            print(f"warning: add the licence of {file} before distribution", file=sys.stderr)
        notices |= file_notices
    for name, text in notices.items():
        (output_directory / f"{name}.txt").write_text(text)


def build_wheel(build_directory: Path, output_directory: Path) -> None:
    module = find_module(build_directory)
    with tempfile.TemporaryDirectory(dir=build_directory) as temporary_directory:
        project = Path(temporary_directory)
        for name in ("CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml"):
            shutil.copy(SOURCE_DIRECTORY / name, project)
        ignore = shutil.ignore_patterns("__pycache__", "*.so")
        for name in ("python/ballast", "python/licenses"):
            shutil.copytree(SOURCE_DIRECTORY / name, project / name, ignore=ignore)
        shutil.copy(module, project / "python" / "ballast")
        write_notices(list_dependency_files(module), project / "python" / "licenses")
        # The module is already built, so the backend only writes the metadata.
        run_module(
            *("pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", project),
            *("--config-settings", "wheel.cmake=false", "--config-settings", "wheel.platlib=true"),
            *("--wheel-dir", project),
        )
        run_module("auditwheel", "repair", "--wheel-dir", output_directory, *project.glob("*.whl"))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build_wheel(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
