{'no surfacing': {0: 'no', 1: {'flippers': {0: 'no', 1: 'yes'}}}}
