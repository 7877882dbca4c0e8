"""The registry: a trainer is one module and one line here."""

from ttslog.trainers import coqui, tacotron2

TRAINERS = {
    trainer.name: trainer
    for trainer in (
        coqui.TRAINER,
        tacotron2.TRAINER,
    )
}
