"""The registry: a trainer is one module and one line here."""

from ttslog.trainers import (
    applio,
    coqui,
    cosyvoice,
    espnet,
    f5,
    fastspeech2,
    generic,
    hifigan,
    huggingface,
    lightning,
    paddlespeech,
    parallel_wavegan,
    styletts2,
    tacotron2,
    vits,
)

TRAINERS = {
    trainer.name: trainer
    for trainer in (
        coqui.TRAINER,
        tacotron2.TRAINER,
        paddlespeech.TRAINER,
        vits.TRAINER,
        applio.TRAINER,
        lightning.TRAINER,
        lightning.PIPER,
        f5.TRAINER,
        styletts2.TRAINER,
        hifigan.TRAINER,
        fastspeech2.TRAINER,
        parallel_wavegan.TRAINER,
        espnet.TRAINER,
        cosyvoice.TRAINER,
        huggingface.TRAINER,
        generic.JSON_LINES,
        generic.CSV,
        generic.BARS,
        generic.PLAIN,
    )
}
