//! The staff's API for changes that have not reached the merchant, and the shopper's news when they have.

use access::Staff;
use api::Api;
use protocol::{
    ErrorCode,
    v1::{
        FinishTaskRequest, FinishedTask, GetTaskRequest, ListTasksRequest, Task, TaskList,
        task::Difference,
        task_service_server::{TaskService, TaskServiceServer},
    },
};
use service::no_database;
use store::notices::{self, Finished};
use text::{Texts, context};

use crate::{
    Front,
    errors::api_error,
    news,
    staff_service::{Answer, given, staff_service},
};

const TASKS_A_PAGE: u32 = 50;

staff_service!(TaskService {
    list_tasks(ListTasksRequest) -> TaskList, Agent, get "/v1/staff/tasks" Params [];
    get_task(GetTaskRequest) -> Task, Agent, get "/v1/staff/tasks/{id}" Params [id];
    finish_task(FinishTaskRequest) -> FinishedTask, Agent, post "/v1/staff/tasks/{id}/done" Body [id];
});

pub fn add(api: &mut Api, front: &Front) {
    api.grpc.add_service(TaskServiceServer::new(front.clone()));
    api.merge(routes().with_state(front.clone()));
}

async fn list_tasks(front: &Front, _: &Staff, request: ListTasksRequest) -> Answer<TaskList> {
    let after = given(request.after).map_or(Ok(0), |after| number(&after))?;
    let tasks = front.store.notices.tasks(after, TASKS_A_PAGE).await;
    let tasks = tasks.map_err(api_error)?;
    let waiting = tasks.first().map_or(0, |task| task.found as u32);
    let last = tasks.last().filter(|_| waiting > TASKS_A_PAGE);
    Ok(TaskList {
        waiting,
        next: last.map_or_else(String::new, |task| task.first_id.to_string()),
        tasks: tasks.into_iter().map(|task| view(front, task)).collect(),
    })
}

async fn get_task(front: &Front, _: &Staff, request: GetTaskRequest) -> Answer<Task> {
    let task = front.store.notices.task(number(&request.id)?).await;
    let task = task.map_err(api_error)?;
    let mut task = view(
        front,
        task.ok_or_else(|| ErrorCode::NotFound.with("no such task waits"))?,
    );
    if task.order_id.is_empty() {
        let customer = front.store.shop.customer(&task.customer_id).await;
        let customer = customer.map_err(api_error)?.unwrap_or_default();
        let address = customer.address.unwrap_or_default();
        let whole = format!("{} {}\n{address}", address.recipient, address.phone);
        task.saved_address = whole.trim().into();
    }
    Ok(task)
}

async fn finish_task(
    front: &Front,
    staff: &Staff,
    FinishTaskRequest { id, too_late }: FinishTaskRequest,
) -> Answer<FinishedTask> {
    let mut db = front.records.pool().begin().await.map_err(no_database)?;
    let finished = notices::finish_task(&mut db, number(&id)?, &staff.name, too_late).await;
    let (order_id, changes) = match finished.map_err(api_error)? {
        Finished::Now { order_id, kinds } => (order_id, kinds),
        Finished::Already(by) => {
            let by = by.as_deref().unwrap_or("the webhook");
            return Err(ErrorCode::Conflict.with(format_args!("{by} has done this task already")));
        }
        Finished::NoSuchTask => return Err(ErrorCode::NotFound.with("there is no such task")),
    };
    let action = match order_id {
        Some(_) if too_late => "task.too_late",
        _ => "task.done",
    };
    // The trail outlives a customer's erasure, so it does not name the owner of a saved address.
    let subject = order_id.unwrap_or(id);
    let detail = changes.join(", ");
    staff.audit(&mut *db, action, &subject, &detail).await?;
    db.commit().await.map_err(no_database)?;
    Ok(FinishedTask { changes })
}

/// Tells one shopper that their changes have arrived, or came too late. False when there is nothing to tell.
pub async fn tell_next(front: &Front, texts: &Texts) -> Answer<bool> {
    let mut db = front.records.pool().begin().await.map_err(no_database)?;
    let Some(ended) = notices::take_news(&mut db).await.map_err(api_error)? else {
        return Ok(false);
    };
    let key = match ended.order_id {
        None => "change.saved_address",
        Some(_) if ended.too_late => "change.too_late",
        Some(_) => "change.received",
    };
    let order = ended.order_id.as_deref().unwrap_or_default();
    let values = context!(order => order, cancelled => ended.cancelled);
    let word = |language| news::render(texts, language, key, values, order);
    let events = &front.engine.events;
    events
        .tell(&mut db, &ended.customer_id, order, word)
        .await?;
    db.commit().await.map_err(no_database)?;
    Ok(true)
}

fn view(front: &Front, task: notices::Task) -> Task {
    let differences = task.differences(front.runtime.context.settings.language);
    let differences = differences.into_iter().map(|it| Difference {
        part: it.part.into(),
        before: it.before,
        after: it.after,
    });
    Task {
        differences: differences.collect(),
        id: task.last_id.to_string(),
        at: task.at,
        customer_id: task.customer_id,
        order_id: task.order_id.unwrap_or_default(),
        changes: task.kinds,
        webhook_error: task.last_error,
        saved_address: String::new(),
    }
}

fn number(id: &str) -> Answer<i64> {
    id.parse()
        .map_err(|_| ErrorCode::InvalidArgument.with("a task's id is a number"))
}
