//! The actor that supervises the simulators' actors, and restarts those that crash.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::time::Instant;

use super::actor::SimulatorActor;
use super::slot::Slot;

/// An actor that crashes younger than this waits out the rest before its restart.
const SHORTEST_LIFE: Duration = Duration::from_millis(400);

pub struct Keeper;

pub struct StartActor(pub Arc<Slot>);

impl Actor for Keeper {
    type Msg = StartActor;
    type State = HashMap<ActorId, (Arc<Slot>, Instant)>;
    type Arguments = ();

    async fn pre_start(
        &self,
        _: ActorRef<StartActor>,
        (): (),
    ) -> Result<Self::State, ActorProcessingErr> {
        Ok(HashMap::new())
    }

    async fn handle(
        &self,
        myself: ActorRef<StartActor>,
        StartActor(slot): StartActor,
        children: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        // This does not wait on a device: the child warms up after it has been spawned.
        match Actor::spawn_linked(None, SimulatorActor, slot.clone(), myself.get_cell()).await {
            Ok((actor, _)) => {
                children.insert(actor.get_id(), (slot.clone(), Instant::now()));
                slot.attach(actor);
            }
            Err(error) => {
                tracing::error!(udid = slot.simulator.udid, "cannot start the actor: {error}");
                myself.send_after(SHORTEST_LIFE, || StartActor(slot));
            }
        }
        Ok(())
    }

    // The default would stop every simulator's actor when one of them ends.
    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<StartActor>,
        event: SupervisionEvent,
        children: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        if let SupervisionEvent::ActorFailed(child, _)
        | SupervisionEvent::ActorTerminated(child, ..) = event
            && let Some((slot, born)) = children.remove(&child.get_id())
            && slot.why_closed().is_none()
        {
            tracing::error!(
                udid = slot.simulator.udid,
                "the actor crashed, and is being restarted"
            );
            slot.note_actor_crash();
            myself.send_after(SHORTEST_LIFE.saturating_sub(born.elapsed()), || StartActor(slot));
        }
        Ok(())
    }
}
