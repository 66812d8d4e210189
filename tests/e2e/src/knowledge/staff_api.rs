//! What staff see and upload.

use protocol::v1::{UploadDocumentRequest, knowledge_service_client::KnowledgeServiceClient};

use super::*;
use crate::harness::AGENTS;

#[tokio::test]
async fn staff_see_an_open_question_and_upload_its_answer() {
    let shop = Shop::up(STAFFED).await;
    let shopper = shop.customer().await;
    let question = "what is your policy on engraving";
    assert!(shopper.say(question).await.citations.is_empty());
    assert_eq!(shopper.get("/v1/staff/kb/unanswered").await.0, 403);
    eventually("the question is logged", async || {
        let open = body(staff(&shop, Method::GET, "kb/unanswered")).await;
        (open["questions"][0]["question"] == question).then_some(())
    })
    .await;

    let upload = async |name: &str, file: &'static str| {
        let accepted =
            body(staff(&shop, Method::POST, &format!("kb/documents?name={name}")).body(file)).await;
        let path = format!("kb/uploads/{}", accepted["upload"].as_str().unwrap());
        let read = async || {
            Some(body(staff(&shop, Method::GET, &path)).await)
                .filter(|now| now["state"] != "waiting")
        };
        eventually("the upload is read", read).await
    };
    assert!(
        upload("terms.docx", "not a zip").await["cause"]
            .as_str()
            .unwrap()
            .contains("broken")
    );
    assert!(
        upload(&format!("{}/healthz", shop.url), "").await["cause"]
            .as_str()
            .unwrap()
            .contains("not a public")
    );
    assert_eq!(
        upload(
            "faq.csv",
            "Question,Answer\nIs engraving offered?,Yes: 8 letters."
        )
        .await["passages"],
        1
    );
    eventually("it answers", async || {
        shopper
            .say(question)
            .await
            .text
            .contains("8 letters")
            .then_some(())
    })
    .await;

    let mut grpc = KnowledgeServiceClient::new(
        tonic::transport::Endpoint::new(shop.url.clone())
            .unwrap()
            .connect_lazy(),
    );
    let mut upload_as = async |token: &str| {
        let mut request = tonic::Request::new(UploadDocumentRequest {
            name: "wrapping.md".into(),
            file: b"# Gift wrapping\n\nGift wrapping is free.".into(),
            ..UploadDocumentRequest::default()
        });
        let bearer = format!("Bearer {token}").parse().unwrap();
        request.metadata_mut().insert("authorization", bearer);
        grpc.upload_document(request).await
    };
    let refused = upload_as(&shopper.token).await.unwrap_err();
    assert_eq!(refused.code(), tonic::Code::PermissionDenied);
    upload_as(STAFF_KEY).await.unwrap();
    eventually("the file sent by gRPC is in force", async || {
        let documents = body(staff(&shop, Method::GET, "kb/documents")).await;
        documents.to_string().contains("wrapping.md").then_some(())
    })
    .await;
}

#[tokio::test]
async fn resolved_tickets_reach_staff_alone_and_name_nobody() {
    let shop = Shop::up(STAFFED).await;
    let shopper = shop.customer().await;
    shopper
        .confirm(&shopper.say("T恤不喜欢，我要退货").await)
        .await;
    let ticket = shopper.order("delivered").await["returns"][0]["id"].take();
    let why = format!(
        "吊牌已剪，已致电 13912345678 说明订单 {}",
        shopper.orders["delivered"]
    );
    let reject = staff(
        &shop,
        Method::POST,
        &format!("tickets/{}/reject", ticket.as_str().unwrap()),
    );
    body(reject.json(&json!({ "why": why }))).await;

    let found = eventually("the ticket is filed", async || {
        body(staff(&shop, Method::GET, "kb/precedents?q=剪了吊牌的T恤")).await["precedents"]
            .get(0)
            .cloned()
    });
    let found = found.await.to_string();
    assert!(
        found.contains("吊牌已剪") && found.contains("rejected"),
        "{found}"
    );
    assert!(
        !found.contains("12345678") && !found.contains(&shopper.orders["delivered"][2..]),
        "{found}"
    );
    let database = shop.database().await;
    for agent in AGENTS {
        let may_read =
            sqlx::query_scalar("select has_any_column_privilege($1, 'precedents', 'select')");
        let role = format!("floorwalker_{}", agent.replace('-', "_"));
        assert!(
            !may_read
                .bind(role)
                .fetch_one(&database)
                .await
                .unwrap_or(true),
            "{agent}"
        );
    }
}
