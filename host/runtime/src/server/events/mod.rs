//! The port on which CloudEvents wake parents. Start at `receiver`.

mod cloud_event;
mod port;
mod receiver;
mod refusal;
mod tokens;

pub use port::ReceiverConfig;
