//! What the engines do with charts and graphs, on a real control plane.

mod helm;
mod kro;
