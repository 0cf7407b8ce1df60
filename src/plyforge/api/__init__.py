"""The public functions that no lower package owns. The command and the web app are thin over them."""
