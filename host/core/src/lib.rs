//! The decisions of the homeostat host: objects, manifests, grants, the diff and plans.
