use aes::{
    Aes256,
    cipher::{BlockModeEncrypt, KeyIvInit, block_padding::NoPadding},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use super::settled;
use crate::{
    harness::{Shop, Shopper, http},
    mock::Mock,
};

const SEND: &str = "/cgi-bin/message/custom/send";
const KEY: [u8; 32] = [0; 32];

fn sign(token: &str, timestamp: &str, encrypted: &str) -> String {
    let mut parts = [token, timestamp, "nonce", encrypted];
    parts.sort_unstable();
    hex::encode(Sha1::digest(parts.concat()))
}

async fn push(url: &str, token: &str, id: u64, text: &str) -> (u16, String) {
    let message = json!({"FromUserName": "oAnn", "MsgType": "text", "Content": text, "MsgId": id})
        .to_string();
    let length = (message.len() as u32).to_be_bytes();
    let mut plain = [
        &rand::random::<[u8; 16]>()[..],
        &length,
        message.as_bytes(),
        b"wx1",
    ]
    .concat();
    let padding = 32 - plain.len() % 32;
    plain.resize(plain.len() + padding, padding as u8);
    let encryptor = cbc::Encryptor::<Aes256>::new_from_slices(&KEY, &KEY[..16]).unwrap();
    let encrypted = STANDARD.encode(encryptor.encrypt_padded_vec::<NoPadding>(&plain));
    let timestamp = Timestamp::now().as_second().to_string();
    let request = http().post(format!("{url}/v1/wechat/messages")).query(&[
        ("signature", sign("token", &timestamp, "").as_str()),
        ("msg_signature", &sign(token, &timestamp, &encrypted)),
        ("timestamp", &timestamp),
        ("nonce", "nonce"),
    ]);
    let response = request
        .json(&json!({"Encrypt": encrypted}))
        .send()
        .await
        .unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

/// Its first access token has expired by the time that it is used.
async fn wechat() -> Mock {
    let mut tokens = 0;
    Mock::start(move |call| match call.path.as_str() {
        "/cgi-bin/stable_token" if call.json()["secret"] == "secret" => {
            tokens += 1;
            Ok(json!({"access_token": format!("token{tokens}"), "expires_in": 7200}))
        }
        SEND if call.query["access_token"] == "token1" => Err((200, json!({"errcode": 42001}))),
        SEND => Ok(json!({"errcode": 0, "errmsg": "ok"})),
        "/sns/jscode2session"
            if call.query["js_code"] == "good" && call.query["appid"] == "wx1" =>
        {
            Ok(json!({"openid": "oAnn", "session_key": "private"}))
        }
        _ => Err((200, json!({"errcode": 40029, "errmsg": "invalid code"}))),
    })
    .await
}

#[tokio::test]
async fn a_message_pushed_four_times_gets_one_answer_and_staff_reach_the_shopper() {
    let wechat = wechat().await;
    let shop = Shop::up(&[
        ("encoder", "off"),
        ("wechat_url", &wechat.url),
        ("wechat_app_id", "wx1"),
        ("wechat_app_secret", "secret"),
        ("wechat_token", "token"),
        ("wechat_aes_key", &"A".repeat(43)),
    ])
    .await;
    let (_replica, second) = shop.orchestrator().await;
    let now = Timestamp::now().as_second().to_string();
    let signature = sign("token", &now, "");
    let look = format!(
        "{second}/v1/wechat/messages?signature={signature}&timestamp={now}&nonce=nonce&echostr=hi"
    );
    assert_eq!(
        http().get(look).send().await.unwrap().text().await.unwrap(),
        "hi"
    );

    let log_in = async |code: &str| -> Value {
        let request = http()
            .post(format!("{second}/v1/wechat/login"))
            .json(&json!({"code": code}));
        request.send().await.unwrap().json().await.unwrap()
    };
    assert_eq!(log_in("bad").await["errorCode"], "Unauthenticated");
    assert_eq!(log_in("good").await["customerId"], "wechat:oAnn");
    let ann = shop.customer().await;
    shop.as_gateway("/v1/wechat/users/oAnn", json!({"customerId": ann.id}))
        .await;
    assert_eq!(Shopper::holding(&second, &log_in("good").await).id, ann.id);

    assert_eq!(push(&shop.url, "guess", 1, "你好").await.0, 401);
    let pushes = [&shop.url, &second, &second].map(|url| push(url, "token", 2, "我的键盘到哪了"));
    for acknowledgement in futures::future::join_all(pushes).await {
        assert_eq!(acknowledgement, (200, "success".into()));
    }
    wechat.after(1, SEND).await;
    push(&second, "token", 2, "我的键盘到哪了").await;
    push(&second, "token", 3, "转人工").await;
    wechat.after(2, SEND).await;

    let staff = async |method, path: &str, body: Value| -> Value {
        let request = http().request(method, format!("{}/v1/staff/cases{path}", shop.url));
        let request = request
            .bearer_auth(shop.data.secret("staff-key").unwrap())
            .json(&body);
        crate::harness::body(request).await
    };
    let cases = staff(reqwest::Method::GET, "", json!({})).await;
    let case = cases["cases"][0]["id"].as_str().unwrap();
    staff(reqwest::Method::POST, &format!("/{case}/claim"), json!({})).await;
    wechat.after(3, SEND).await;
    push(&shop.url, "token", 4, "在吗").await;
    let message = json!({"messageId": "m1", "text": "在的，请讲"});
    staff(reqwest::Method::POST, &format!("/{case}/messages"), message).await;
    wechat.after(4, SEND).await;
    settled(&shop).await;
    let sent: Vec<Value> = wechat.calls(SEND).iter().map(|call| call.json()).collect();
    assert_eq!(sent.len(), 4, "{sent:?}");
    assert!(sent.iter().all(|message| message["touser"] == "oAnn"));
    let text = |at: usize| sent[at]["text"]["content"].as_str().unwrap();
    assert!(
        text(0).contains(&ann.orders["inTransit"]) && text(3) == "在的，请讲",
        "{sent:?}"
    );
}
