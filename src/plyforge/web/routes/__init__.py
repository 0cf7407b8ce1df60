"""A module for each part of the API. A route that may take long answers with a job; see `web.jobs`."""
