//! The staff API of the knowledge base. Uploads are only stored here; a worker reads them.

mod view;

use access::{Role, Staff};
use api::{Api, Params};
use axum::extract::{DefaultBodyLimit, State};
use axum::{Json, body::Bytes, http::StatusCode, routing::post};
use jiff::{Timestamp, civil::Date};
use knowledge::{Error, KnowledgeBase, MAX_FILE_BYTES, Upload, UploadState, Validity};
use protocol::v1::knowledge_service_server::{KnowledgeService, KnowledgeServiceServer};
use protocol::v1::{
    CanaryRequest, DocumentList, DocumentRequest, DocumentUpload, GetUploadRequest,
    KnowledgeRequest, KnowledgeVersions, ListDocumentsRequest, PrecedentList, PrecedentSearch,
    UnansweredQuestions, UploadDocumentRequest, VersionRequest,
};
use protocol::{ApiError, ErrorCode};

use crate::Front;
use crate::staff_service::{Answer, given, staff_service};

const MAX_UNANSWERED: u32 = 500;
/// Room for a request's other fields beside its file.
const FIELD_BYTES: usize = 4096;

staff_service!(KnowledgeService {
    upload_document(UploadDocumentRequest) -> DocumentUpload, Admin;
    get_upload(GetUploadRequest) -> DocumentUpload, Agent, get "/v1/staff/kb/uploads/{upload}" Params [upload];
    list_documents(ListDocumentsRequest) -> DocumentList, Agent, get "/v1/staff/kb/documents" Params [];
    delete_document(DocumentRequest) -> DocumentList, Admin, delete "/v1/staff/kb/documents" Params [];
    restore_document(DocumentRequest) -> DocumentList, Admin, post "/v1/staff/kb/documents/restore" Params [];
    list_versions(KnowledgeRequest) -> KnowledgeVersions, Agent, get "/v1/staff/kb/versions" Params [];
    draft_version(VersionRequest) -> KnowledgeVersions, Admin, post "/v1/staff/kb/versions/{name}" Params [name];
    start_canary(CanaryRequest) -> KnowledgeVersions, Admin, post "/v1/staff/kb/versions/{name}/canary" Params [name];
    promote_version(VersionRequest) -> KnowledgeVersions, Admin, post "/v1/staff/kb/versions/{name}/promote" Params [name];
    discard_version(VersionRequest) -> KnowledgeVersions, Admin, delete "/v1/staff/kb/versions/{name}" Params [name];
    roll_back(KnowledgeRequest) -> KnowledgeVersions, Admin, post "/v1/staff/kb/rollback" Params [];
    list_unanswered(KnowledgeRequest) -> UnansweredQuestions, Agent, get "/v1/staff/kb/unanswered" Params [];
    search_precedents(PrecedentSearch) -> PrecedentList, Agent, get "/v1/staff/kb/precedents" Params [];
});

pub fn add(api: &mut Api, front: &Front) {
    let service = KnowledgeServiceServer::new(front.clone());
    api.grpc
        .add_service(service.max_decoding_message_size(MAX_FILE_BYTES + FIELD_BYTES));
    let upload = post(upload_over_http).layer(DefaultBodyLimit::max(MAX_FILE_BYTES));
    api.merge(
        routes()
            .route("/v1/staff/kb/documents", upload)
            .with_state(front.clone()),
    );
}

fn base(front: &Front) -> KnowledgeBase {
    KnowledgeBase::new(front.runtime.context.database.clone())
}

fn failure(error: Error) -> ApiError {
    match error {
        Error::Invalid(_) => ErrorCode::InvalidArgument.with(error),
        Error::NotFound(..) => ErrorCode::NotFound.with(error),
        Error::Database(cause) => service::no_database(cause),
    }
}

async fn upload_over_http(
    State(front): State<Front>,
    staff: Staff,
    Params(request): Params<UploadDocumentRequest>,
    file: Bytes,
) -> Answer<(StatusCode, Json<DocumentUpload>)> {
    staff.require(Role::Admin)?;
    let request = UploadDocumentRequest {
        file: file.into(),
        ..request
    };
    Ok((
        StatusCode::ACCEPTED,
        Json(upload_document(&front, &staff, request).await?),
    ))
}

async fn upload_document(
    front: &Front,
    staff: &Staff,
    request: UploadDocumentRequest,
) -> Answer<DocumentUpload> {
    let day = |field: &str, day: &str| {
        let wrong =
            |_| ErrorCode::InvalidArgument.with(format_args!("{field} is a day as YYYY-MM-DD"));
        given(day)
            .map(str::parse::<Date>)
            .transpose()
            .map_err(wrong)
    };
    let (from, until) = (day("from", &request.from)?, day("until", &request.until)?);
    let upload = Upload {
        version: given(request.version.clone()),
        encoding: given(request.encoding),
        validity: Validity::of_days(from, until, &front.store.policy.time_zone).map_err(failure)?,
        document: request.name,
    };
    let file = Some(&request.file[..])
        .filter(|file| !(file.is_empty() && upload.document.contains("://")));
    let id = base(front)
        .upload(&upload, file, Timestamp::now())
        .await
        .map_err(failure)?;
    front
        .audit(staff, "kb.upload", &upload.document, &request.version)
        .await?;
    Ok(view::upload(id, UploadState::Waiting))
}

async fn get_upload(
    front: &Front,
    _: &Staff,
    GetUploadRequest { upload }: GetUploadRequest,
) -> Answer<DocumentUpload> {
    let id = upload
        .parse()
        .map_err(|_| failure(Error::NotFound("upload", upload.clone())))?;
    Ok(view::upload(
        id,
        base(front).upload_state(id).await.map_err(failure)?,
    ))
}

async fn list_documents(
    front: &Front,
    _: &Staff,
    request: ListDocumentsRequest,
) -> Answer<DocumentList> {
    let documents = base(front)
        .documents(given(&*request.version), Timestamp::now())
        .await;
    Ok(DocumentList {
        documents: documents
            .map_err(failure)?
            .into_iter()
            .map(view::revision)
            .collect(),
    })
}

async fn delete_document(
    front: &Front,
    staff: &Staff,
    request: DocumentRequest,
) -> Answer<DocumentList> {
    set_deleted(front, staff, request, true).await
}

async fn restore_document(
    front: &Front,
    staff: &Staff,
    request: DocumentRequest,
) -> Answer<DocumentList> {
    set_deleted(front, staff, request, false).await
}

async fn set_deleted(
    front: &Front,
    staff: &Staff,
    DocumentRequest { name, version }: DocumentRequest,
    deleted: bool,
) -> Answer<DocumentList> {
    base(front)
        .set_deleted(given(&*version), &name, deleted)
        .await
        .map_err(failure)?;
    let action = if deleted { "kb.delete" } else { "kb.restore" };
    front.audit(staff, action, &name, &version).await?;
    list_documents(front, staff, ListDocumentsRequest { version }).await
}

async fn list_versions(front: &Front, _: &Staff, _: KnowledgeRequest) -> Answer<KnowledgeVersions> {
    let versions = base(front).versions().await.map_err(failure)?;
    Ok(KnowledgeVersions {
        versions: versions.into_iter().map(view::version).collect(),
    })
}

/// Every change to a version answers with all of them.
async fn changed(
    front: &Front,
    staff: &Staff,
    change: &str,
    version: &str,
    detail: &str,
) -> Answer<KnowledgeVersions> {
    front
        .audit(staff, &format!("kb.{change}"), version, detail)
        .await?;
    list_versions(front, staff, KnowledgeRequest {}).await
}

async fn draft_version(
    front: &Front,
    staff: &Staff,
    request: VersionRequest,
) -> Answer<KnowledgeVersions> {
    base(front).draft(&request.name).await.map_err(failure)?;
    changed(front, staff, "draft", &request.name, "").await
}

async fn start_canary(
    front: &Front,
    staff: &Staff,
    request: CanaryRequest,
) -> Answer<KnowledgeVersions> {
    let percent = request
        .percent
        .and_then(|percent| u8::try_from(percent).ok());
    let percent =
        percent.ok_or_else(|| ErrorCode::InvalidArgument.with("give a percent from 0 to 100"))?;
    base(front)
        .canary(&request.name, percent)
        .await
        .map_err(failure)?;
    changed(
        front,
        staff,
        "canary",
        &request.name,
        &format!("{percent}%"),
    )
    .await
}

async fn promote_version(
    front: &Front,
    staff: &Staff,
    request: VersionRequest,
) -> Answer<KnowledgeVersions> {
    base(front).promote(&request.name).await.map_err(failure)?;
    changed(front, staff, "promote", &request.name, "").await
}

async fn discard_version(
    front: &Front,
    staff: &Staff,
    request: VersionRequest,
) -> Answer<KnowledgeVersions> {
    base(front).discard(&request.name).await.map_err(failure)?;
    changed(front, staff, "discard", &request.name, "").await
}

async fn roll_back(front: &Front, staff: &Staff, _: KnowledgeRequest) -> Answer<KnowledgeVersions> {
    let withdrawn = base(front).roll_back().await.map_err(failure)?;
    changed(front, staff, "rollback", &withdrawn, "").await
}

async fn list_unanswered(
    front: &Front,
    _: &Staff,
    _: KnowledgeRequest,
) -> Answer<UnansweredQuestions> {
    let questions = base(front)
        .unanswered(MAX_UNANSWERED)
        .await
        .map_err(failure)?;
    Ok(UnansweredQuestions {
        questions: questions.into_iter().map(view::question).collect(),
    })
}

async fn search_precedents(
    front: &Front,
    _: &Staff,
    search: PrecedentSearch,
) -> Answer<PrecedentList> {
    let found = base(front).precedents(&search.q).await.map_err(failure)?;
    let language = front.runtime.context.settings.language;
    Ok(PrecedentList {
        precedents: found
            .into_iter()
            .map(|found| view::precedent(found, language))
            .collect(),
    })
}
