//! Why code is not trusted.

use homeostat_core::model::sha256::Sha256;

#[derive(Debug, thiserror::Error)]
pub enum SignatureError {
    #[error("it is not signed")]
    Unsigned,
    #[error("it is not signed by a trusted key")]
    UntrustedKey,
    #[error(
        "its signature is for other code (signed: {}, found: {}); the code has been altered or rebuilt, or was signed \
         in compressed form",
        signed.short(),
        found.short()
    )]
    OtherCode { signed: Sha256, found: Sha256 },
    #[error(
        "its signature is damaged, or is not a bundle from `cosign sign-blob --bundle`, which before cosign 3 needs \
         --new-bundle-format"
    )]
    Unreadable,
    #[error("its signature is in the format {0:?}, which needs a later homeostat")]
    Format(String),
    #[error("its signature is larger than the limit of {} KiB", .0 / 1024)]
    TooLarge(usize),
}
