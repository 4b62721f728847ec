//! Level proofs by exhaustive search.
