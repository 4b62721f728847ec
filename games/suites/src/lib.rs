//! What the reference games' suites share with programs. The suites themselves are in `tests/`.
