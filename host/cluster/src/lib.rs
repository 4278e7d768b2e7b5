//! The Kubernetes side of the homeostat host: caches, queues and writes.
