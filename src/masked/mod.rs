//! A cipher masked against power analysis.
