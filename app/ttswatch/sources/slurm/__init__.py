"""`slurm:JOBID`: a batch job, followed through Slurm's own commands."""
