"""Packages are built with the versions that the tests ran with. tests/install/run installs them."""

import re
import unittest

from harness import ROOT


def pins(file):
    return dict(re.findall(r"^  - ([\w-]+)=([\d.]+)", (ROOT / file).read_text(), re.M))


class Pins(unittest.TestCase):
    def assert_as_in_development(self, found):
        self.assertLessEqual({"gxx_linux-64", "sysroot_linux-64", "libarrow", "libboost-headers"}, found.keys())
        development = pins("environment.yml")
        self.assertEqual(found, {name: development.get(name) for name in found})

    def test_the_environment_for_pip(self):
        self.assert_as_in_development(pins("packaging/pip-environment.yml"))

    def test_the_conda_recipe(self):
        recipe = (ROOT / "packaging/recipe.yaml").read_text().replace("${{ target_platform }}", "linux-64")
        self.assert_as_in_development(dict(re.findall(r"^    - ([\w-]+) ([\d.]+)\.\*", recipe, re.M)))


if __name__ == "__main__":
    unittest.main()
