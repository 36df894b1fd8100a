# A site file for `ballast submit --site`. Every key is optional; `ballast help site` lists them.
partition: compute
account: my-project
time: "4:00:00"
ranks: 8              # per job
threads: 2            # per rank
memory: 4G            # per rank
setup:
  - module load gcc openmpi hdf5
diagrams: {ranks: 64} # the first job, which computes the diagrams once
