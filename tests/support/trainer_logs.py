"""A short log of each trainer, in the shapes that its source prints."""


def bar(description, count, total, postfix="", rate="2.00it/s"):
    return f"\r{description}{100 * count // total:3}%|█▍   | {count}/{total} [00:05<00:10,  {rate}{postfix}]"


def paddle_step(step, loss, rank=0, last=6):
    return (
        f"[2025-01-01 10:00:{step:02}] [INFO] [trainer.py:172]  iter: {step}/{last}, Rank: {rank}, l1_loss: 0.500000, "
        f"pitch_loss: 0.250000, loss: {loss:.6f}, avg_reader_cost: 0.25000 sec, avg_batch_cost: 1.00000 sec, "
        "avg_samples: 64, avg_ips: 64.00000 sequences/sec,\n"
    )


def vits_lines(*messages, start=0):
    return "".join(
        f"2025-01-01 10:{start + minute:02}:00,000\tvoice\tINFO\t{message}\n" for minute, message in enumerate(messages)
    )


def vits_config(**keys):
    return str({"train": {"epochs": 10, "c_mel": 45}, "data": keys})


def styletts_step(epoch, index, loss, batches=30, second=0):
    return (
        f"INFO:2025-01-01 10:00:{second:02},000: Epoch [{epoch}/3], Step [{index}/{batches}], Mel Loss: {loss:.5f}, "
        "Gen Loss: 0.00000, Disc Loss: 0.12500\n"
    )


def espnet_line(second, message):
    return f"[host] 2025-01-01 10:00:{second:02},000 (trainer:100) INFO: {message}\n"


def hf_line(loss, epoch):
    return f"{{'loss': {loss}, 'grad_norm': 4.5, 'learning_rate': 1.5e-05, 'epoch': {epoch}}}\n"


def hf_wipe(step):
    return bar("", step, 100) + f"\r{' ' * 50}\r"


LOGS = {
    "paddlespeech": "rank: 0, pid: 5, parent_pid: 4\n"
    + paddle_step(1, 3.5)
    + paddle_step(1, 9.0, rank=1)
    + paddle_step(2, 2.5)
    + "Evaluate: l1_loss: 1.000000, loss: 2.000000\nEvaluate: l1_loss: 2.000000, loss: 4.000000\n"
    + paddle_step(3, 1.5),
    "vits": vits_lines(
        vits_config(text_cleaners=[]),
        "Train Epoch: 1 [0%]",
        "[2.5, 2.25, 4.5, 40.5, 1.5, 3.5, 0, 0.0002]",
        "Saving model and optimizer state at iteration 1 to ./logs/voice/G_0.pth",
        "Saving model and optimizer state at iteration 1 to ./logs/voice/D_0.pth",
        "====> Epoch: 1",
        "Train Epoch: 2 [50%]",
        "[2.5, 2.25, 4.5, 30.5, 1.5, 3.5, 200, 1.99e-05]",
        "====> Epoch: 2",
    ),
    "applio": "v | epoch=1 | step=20 | time=10:00:40 | training_speed=0:00:40\n"
    "v | epoch=2 | step=40 | time=10:01:00 | training_speed=0:00:20 | lowest_value=25.125 (epoch 2 and step 31)\n"
    "Saved model 'logs/v/G_2333333.pth' (epoch 2)\n",
    "lightning": "GPU available: True (cuda), used: True\n"
    + bar("Epoch 0: ", 0, 2)
    + bar("Epoch 0: ", 1, 2)
    + bar("Epoch 0: ", 1, 2, ", v_num=0, loss=2.5e+3")
    + bar("Epoch 0: ", 2, 2, ", v_num=0, loss=2.5e+3")
    + bar("Epoch 0: ", 2, 2, ", v_num=0, loss=4.250")
    + bar("Validation DataLoader 0: ", 1, 5)
    + bar("Epoch 0: ", 2, 2, ", v_num=0, loss=4.250, val_loss=3.125")
    + bar("Epoch 0: ", 0, 2, ", v_num=0, loss=4.250, val_loss=3.125")
    + bar("Epoch 1: ", 0, 2, ", v_num=0, loss=4.250, val_loss=3.125")
    + bar("Epoch 1: ", 1, 2, ", v_num=0, loss=3.500, val_loss=3.125", "4.00s/it")
    + "\n",
    "f5": "".join(
        bar("Epoch 3/4: ", count, 10, f", loss={loss}, update={update}", "2.00s/update")
        for count, loss, update in [(1, 0.75, 21), (2, 0.75, 21), (2, 0.625, 22)]
    )
    + "Saved last checkpoint at update 22\n",
    "styletts2": styletts_step(1, 10, 0.9, second=0)
    + styletts_step(1, 20, 0.8, second=5)
    + styletts_step(1, 30, 0.7, second=10)
    + "INFO:2025-01-01 10:00:12,000: Validation loss: 0.750\n\n\n"
    + styletts_step(2, 10, 0.6, second=20),
    "hifigan": "Initializing Training Process..\nEpoch: 1\n"
    "Steps : 0, Gen Loss Total : 90.500, Mel-Spec. Error : 2.125, s/b : 9.000\n"
    "Steps : 5, Gen Loss Total : 70.500, Mel-Spec. Error : 1.500, s/b : 0.500\n"
    "Saving checkpoint to cp/g_00000005\nComplete.\nSaving checkpoint to cp/do_00000005\n",
    "fastspeech2": "Step 100/900, Total Loss: 5.5000, Mel Loss: 2.2500, Mel PostNet Loss: 2.1250\n"
    "Step 200/900, Total Loss: 4.5000, Mel Loss: 1.7500, Mel PostNet Loss: 1.6250\n",
    "parallelwavegan": "train_max_steps = 400\n"
    + "".join(
        f"2025-01-01 10:0{step // 100}:00,000 (train:1) INFO: (Steps: {step}) {key}_loss = {value:.4f}.\n"
        for step, key, value in [
            (100, "train/spectral_convergence", 0.875),
            (100, "train/generator", 2.5),
            (200, "train/spectral_convergence", 0.625),
            (200, "train/generator", 2.25),
            (200, "eval/spectral_convergence", 0.75),
        ]
    )
    + "Successfully saved checkpoint @ 200 steps.\n",
    "espnet": espnet_line(0, "1/5epoch started")
    + espnet_line(10, "1epoch:train:1-10batch: iter_time=0.250, loss=3.500, optim0_lr0=1.000e-04, train_time=1.000")
    + espnet_line(
        19,
        "1epoch results: [train] loss=3.400, time=1 minute and 2.5 seconds, total_count=15, "
        "[valid] loss=3.250, time=2.5 seconds, total_count=3, [att_plot] time=1 second, total_count=0",
    )
    + espnet_line(19, "The best model has been updated: valid.loss")
    + espnet_line(20, "2/5epoch started. Estimated time to finish: 1 minute")
    + espnet_line(30, "2epoch:train:1-10batch: iter_time=0.250, loss=2.500, optim0_lr0=1.000e-04, train_time=1.000"),
    "cosyvoice": "INFO Epoch 0 TRAIN info lr 1e-05 rank 0\n"
    "INFO using accumulate grad, new batch size is 2 times larger than before\n"
    "DEBUG TRAIN Batch 0/100 loss 2.500000 acc 0.250000 lr 0.00001000 grad_norm 1.500000 rank 1\n"
    "DEBUG TRAIN Batch 0/100 loss 3.500000 acc 0.250000 lr 0.00001000 grad_norm 1.500000 rank 0\n"
    "INFO Epoch 0 Step 61 CV info lr 1e-05 0 rank loss 3.25 acc 0.125\n"
    "INFO [Rank 0] Checkpoint: save to checkpoint exp/epoch_0_whole.pt\n"
    "INFO Epoch 1 TRAIN info lr 1e-05 rank 0\n"
    "DEBUG TRAIN Batch 1/100 loss 3.000000 acc 0.250000 lr 0.00001000 grad_norm 1.500000 rank 0\n",
    "huggingface": hf_wipe(25)
    + hf_line(0.875, 0.25)
    + hf_wipe(50)
    + hf_line(0.625, 0.5)
    + bar("", 3, 7)
    + "\n{'eval_loss': 0.75, 'eval_runtime': 3.5, 'epoch': 0.5}\n",
    "jsonl": '{"step": 10, "loss": 2.5, "lr": 1.5e-05}\n{"step": 10, "val_loss": 2.75}\n{"step": 20, "loss": 1.25}\n',
    "csv": "epoch,step,train_loss,val_loss\n0,10,2.5,\n0,10,,2.75\n1,20,1.25,\n",
    "plain": "step=10 loss=2.5 lr=1.5e-05\n[eval] step=10 loss=2.75\nstep=20 loss=1.25 lr=1.5e-05\n",
    "tqdm": bar("", 10, 90, ", loss=2.5") + bar("", 20, 90, ", loss=1.25") + "\n",
}
