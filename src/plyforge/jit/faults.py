"""How a fault gets out of compiled code, which cannot unwind into its caller.

An entry that fails returns zero and fills in its program's fault record, whose words are named here. A copy of the
first argument's record follows them, so that the method can be run again as Python.
"""

FAULT_SYMBOL = "plyforge_fault"
COUNTER, SERIAL, ENTRY, CODE, ARGUMENT, EVIDENCE = range(6)
