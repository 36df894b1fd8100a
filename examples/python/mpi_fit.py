"""MPI: fit one model to items that are spread over ranks. The clouds are generated.

Run it with `mpirun -n 4 python mpi_fit.py`. The model is the same for any number of ranks.
"""

from mpi4py import MPI

import ballast

comm = MPI.COMM_WORLD
orbits = {"points": 1000, "rates": [2.5, 4.3]}

# Each rank holds only its share of the items, and gets the whole model.
local_clouds, local_y = ballast.datasets.make_orbits(per_class=40, comm=comm, **orbits)
model = ballast.BBAClassifier(pipeline=[ballast.Cech(), ballast.BirthPersistence()], comm=comm)
model.fit(local_clouds, local_y)

if comm.rank == 0:
    new_clouds, y = ballast.datasets.make_orbits(per_class=20, random_state=2, **orbits)
    print(f"held-out accuracy: {model.score(new_clouds, y):.2f}")
    model.save("model.h5")
