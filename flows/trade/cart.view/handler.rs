//! Showing the cart.

use tools::trade::ViewCart;

use crate::{
    cart,
    errand::{Errand, Step},
};

pub async fn act(errand: &Errand<'_>) -> Step {
    let held = errand.call::<ViewCart>(()).await?;
    cart::report(errand, String::new(), &held, true)
}
