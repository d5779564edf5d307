/**:
  ros__parameters:
    # The address to listen on: 127.0.0.1 for this machine alone, 0.0.0.0 for tablets on any of its networks.
    host: 127.0.0.1
    # The port of the page and its socket; 0 for any free one.
    port: 8080
    # Whether tablets may move the simulated cell's objects and hand.
    sim: false
    # Pairs a tablet. Empty for a new one at each start; a fixed one needs 16 characters or more.
    token: ""
