//! A Deployment and a Service for each WebApp.
