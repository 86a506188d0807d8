"""The back end for a stand in a Kubernetes namespace. STAND_NAMESPACE selects it.

runtime.py       states, kill, pause, start and restart
installation.py  `stand up` and `stand down --wipe`
tunnel.py        HTTP from this machine to the Services, through relay.py in a pod
"""
