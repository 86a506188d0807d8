"""What drills, incidents, storms and sweeps share.

Running an experiment: `environment` (start here), `lock`, `journal`, `host`, `interference`,
`idle`, `reset`. Measuring it: `recorder`, `scope`, `expression`, `functions`, `expectation`,
`generator_lag`. Reading its file: `catalog`, `document`, `validation`, `text`, `presets`.
"""
