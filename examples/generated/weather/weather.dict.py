{'outlook': {
    'overcast': 'yes',
    'rainy': {'windy': {
        False: 'yes',
        True: 'no',
    }},
    'sunny': {'humidity': {
        'high': 'no',
        'normal': 'yes',
    }},
}}
