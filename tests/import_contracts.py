"""A contract for import-linter: no files import each other, directly or through others.

Its own contract on cycles compares siblings, so it misses a module and the `__init__` of its package.
"""

import graphlib

from importlinter import Contract, ContractCheck, output


class NoCyclesBetweenFiles(Contract):
    def check(self, graph, verbose):
        root = self.session_options["root_packages"][0]
        # The root is left out. It names the public API for type checkers, and loads each name only on first use.
        imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.find_descendants(root)}
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(check.metadata["cycle"]))
        output.print("Move what both need into a file of its own, or pass it as an argument.")
