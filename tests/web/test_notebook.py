import nbformat
from nbclient import NotebookClient
from support import EXAMPLES

NOTEBOOK = EXAMPLES / "breakthrough.ipynb"


def test_the_notebook_is_stored_without_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(NOTEBOOK, 4).cells)


def test_the_notebook_runs_and_everything_in_it_displays_itself(tmp_path):
    notebook = NotebookClient(nbformat.read(NOTEBOOK, 4), resources={"metadata": {"path": tmp_path}}).execute()
    shown = {cell.id: output.data for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output}
    assert shown["position"]["image/svg+xml"].count("data-kind") == 24
    assert "plays" in shown["tree"]["image/svg+xml"]
    assert "The learning curve" in shown["train"]["text/html"]
    assert "Score" in shown["match"]["text/html"]
    assert "white knight" in shown["built-in"]["image/svg+xml"]
