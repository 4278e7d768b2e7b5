//! Write a Kubernetes operator as a homeostat plugin.
