//! Integration tests of homeostat on a real control plane.
