//! Who is calling: shoppers' tokens, gateways' keys, staff accounts and their audit trail.

pub mod accounts;
pub mod audit;
mod credentials;
mod extract;
mod passwords;
mod rate;
mod shoppers;
mod sign_in;
mod staff;

pub use self::{
    credentials::{bearer, digest},
    extract::Authenticate,
    rate::RateLimit,
    shoppers::{Access, Shopper, checked_customer},
    sign_in::SignIn,
    staff::{Role, Staff},
};
