//! What staff see of the controls, and do with them.

use access::{Role, Staff};
use protocol::{
    ApiError, ErrorCode, subjects,
    v1::{
        AgentList, AgentStatus, DisagreementList, ListDisagreementsRequest, SetBreakerRequest,
        SetTrialRequest,
    },
};
use service::no_database;

use super::{Controls, holds, trials};

type Changed = Result<AgentStatus, ApiError>;

impl Controls {
    pub async fn agents(&self) -> Result<AgentList, ApiError> {
        let database = &self.runtime.context.database;
        let mut holds = holds::list(database).await.map_err(no_database)?;
        let mut trials = trials::list(database).await.map_err(no_database)?;
        let statuses = self.runtime.links().iter().map(|(agent, link)| {
            let own = holds.extract_if(.., |(held, _)| held == agent);
            let holds: Vec<_> = own.map(|(_, hold)| hold).collect();
            let trial = trials.extract_if(.., |(tried, _)| tried == agent).next();
            let breaker = match (holds.is_empty(), link.is_tripped()) {
                (false, _) => "held",
                (true, true) => "tripped",
                (true, false) => "closed",
            };
            AgentStatus {
                agent: agent.clone(),
                breaker: breaker.into(),
                holds,
                trial: trial.map(|(_, trial)| trial),
            }
        });
        Ok(AgentList {
            agents: statuses.collect(),
        })
    }

    pub async fn set_breaker(&self, staff: &Staff, request: SetBreakerRequest) -> Changed {
        let (database, agent) = (&self.runtime.context.database, &request.agent);
        if request.open {
            let hold = holds::place(database, agent, &staff.name, &request.why, None);
            self.control(staff, agent, ("breaker.open", ""), hold).await
        } else {
            let lift = holds::lift(database, agent, None);
            self.control(staff, agent, ("breaker.close", ""), lift)
                .await
        }
    }

    pub async fn set_trial(&self, staff: &Staff, trial: SetTrialRequest) -> Changed {
        if trial.candidate == trial.agent || !trial.candidate.splitn(2, '.').all(subjects::is_name)
        {
            return Err(ErrorCode::InvalidArgument.with(
                "candidate must be another agent, or AGENT.VERSION, in small letters, digits and hyphens",
        ));
        }
        if trial.live_percent > 100 {
            return Err(ErrorCode::InvalidArgument.with("livePercent must be from 0 to 100"));
        }
        let set = trials::set(&self.runtime.context.database, &trial, &staff.name);
        let detail = format!("{} at {}%", trial.candidate, trial.live_percent);
        self.control(staff, &trial.agent, ("trial.set", &detail), set)
            .await
    }

    pub async fn end_trial(&self, staff: &Staff, agent: &str) -> Changed {
        let end = trials::end(&self.runtime.context.database, agent);
        self.control(staff, agent, ("trial.end", ""), end).await
    }

    pub async fn disagreements(
        &self,
        request: ListDisagreementsRequest,
    ) -> Result<DisagreementList, ApiError> {
        self.agent_position(&request.agent)?;
        let found = trials::disagreements(&self.runtime.context.database, &request).await;
        Ok(DisagreementList {
            disagreements: found.map_err(no_database)?,
        })
    }

    /// Makes a change, which this replica obeys before it answers.
    async fn control(
        &self,
        staff: &Staff,
        agent: &str,
        (action, detail): (&str, &str),
        write: impl Future<Output = sqlx::Result<()>>,
    ) -> Changed {
        staff.require(Role::Admin)?;
        let position = self.agent_position(agent)?;
        write.await.map_err(no_database)?;
        staff
            .audit(&self.runtime.context.database, action, agent, detail)
            .await?;
        self.sync().await.map_err(no_database)?;
        Ok(self.agents().await?.agents.swap_remove(position))
    }

    fn agent_position(&self, agent: &str) -> Result<usize, ApiError> {
        let agents = Vec::from_iter(self.runtime.links().keys().map(String::as_str));
        let unknown =
            || ErrorCode::NotFound.with(format_args!("the agents are {}", agents.join(", ")));
        agents
            .iter()
            .position(|known| *known == agent)
            .ok_or_else(unknown)
    }
}
