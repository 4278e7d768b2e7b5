//! Catalogues of plugins: a folder of projects, or one that has been published to a folder or a registry.

mod carried;
mod entry;
mod index;
mod location;
mod projects;
mod reader;
mod readme;
mod store;
mod wanted;

pub use self::entry::Entry;
pub use self::index::{Index, Listing, Release, is_downgrade};
pub use self::location::{Access, Code, Location};
pub use self::projects::projects;
pub use self::reader::Catalog;
pub use self::store::Store;
pub use self::wanted::Wanted;
