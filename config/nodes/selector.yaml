/**:
  ros__parameters:
    # A selector's JSON file (docs/selector.md). The launch files set it to config/cell_selector.json.
    selector: ""
