{'bill_length_mm': {
    '<= 42.35': {'bill_depth_mm': {
        '<= 15': 'Gentoo',
        '> 15': 'Adelie',
    }},
    '> 42.35': {'island': {
        'Biscoe': {'bill_depth_mm': {
            '<= 18': 'Gentoo',
            '> 18': 'Adelie',
        }},
        ('Dream', 'Torgersen'): {'bill_length_mm': {
            '<= 46.05': {'sex': {
                'female': 'Chinstrap',
                'male': 'Adelie',
            }},
            '> 46.05': 'Chinstrap',
        }},
    }},
}}
