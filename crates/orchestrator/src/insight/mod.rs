//! The staff's APIs for how the service is doing: conversations, the dashboard and reviews.

mod conversations;
mod dashboard;
mod own_trace;
mod reviews;

use api::Api;
use quality::Quality;

use crate::Front;

pub fn add(api: &mut Api, front: &Front) {
    conversations::add(api, front);
    dashboard::add(api, front);
    reviews::add(api, front);
    if front.runtime.context.settings.demo {
        own_trace::add(api, front);
    }
}

fn quality(front: &Front) -> Quality {
    Quality::new(
        front.runtime.context.database.clone(),
        front.store.policy.time_zone.clone(),
    )
}
