//! The dashboard's figures.

use access::Staff;
use api::Api;
use jiff::Timestamp;
use protocol::v1::dashboard_service_server::{DashboardService, DashboardServiceServer};
use protocol::v1::{Dashboard, DashboardRequest};

use super::quality;
use crate::Front;
use crate::staff_service::{Answer, staff_service};

staff_service!(DashboardService {
    get_dashboard(DashboardRequest) -> Dashboard, Agent, get "/v1/staff/dashboard" Params [];
});

pub fn add(api: &mut Api, front: &Front) {
    api.grpc
        .add_service(DashboardServiceServer::new(front.clone()));
    api.merge(routes().with_state(front.clone()));
}

async fn get_dashboard(front: &Front, _: &Staff, request: DashboardRequest) -> Answer<Dashboard> {
    Ok(quality(front).dashboard(&request, Timestamp::now()).await?)
}
