"""Any input, and the keywords that go with it, as a selection of variables."""
