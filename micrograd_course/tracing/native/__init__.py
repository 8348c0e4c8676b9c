"""The native runner: a listing's instructions as vector code for this machine, made by LLVM.

The rows of a batch lie side by side in a vector's lanes, and a tile of some dozens of rows goes
through both passes while it is in the cache. Only a few small kernels are compiled, each once in
a process. A pass is then plain data again: a list of records, each a kernel with its arguments.

    code.py        writing and compiling a function
    primitives.py  each entrywise instruction, on vectors
    kernels.py     the loops around those, and the matrix products
    fusion.py      which instructions share a loop
    memory.py      where each buffer lies
    lowering.py    a listing as records
    tiles.py       a pass, divided into the work before, for and after its tiles
    loop.py        the training loop, as more kernels
    halves.py      a large pass, shared with a second core
    machine.py     a runner's programs, and one pass over a batch
    update.py      an optimizer's update, as records
    training.py    fit's epochs, as records

Nothing here handles an infinity or a NaN. A kernel only reports one, and NumPy takes that epoch.
"""
