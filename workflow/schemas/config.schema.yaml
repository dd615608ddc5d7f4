$schema: https://json-schema.org/draft/2020-12/schema
description: The settings that config.yaml explains.
type: object
additionalProperties: false
$defs:
  file: {type: [string, "null"], minLength: 1}
  orientation: {type: [string, "null"], pattern: "^[LRAPSIlrapsi]{3}$"}
properties:
  input: {type: string, minLength: 1}
  # Snakemake reads braces and <word> in a rule's paths as variables.
  output: {type: string, minLength: 1, not: {pattern: "[{}]|<[a-z][a-z0-9_]*>"}}
  preset: {enum: [null, paper]}

  tables: {type: array, items: {type: string}}
  exclusions: {$ref: "#/$defs/file"}
  field_strength: {type: array, items: {type: number, exclusiveMinimum: 0}}
  phase: {type: array, items: {type: string}}
  mci_subtype: {type: array, items: {type: string}}
  exclude_sites: {type: array, items: {type: string}}
  visit: {enum: [earliest, latest]}
  prefer_scaled_2: {type: boolean}
  pet_window_days: {type: integer, minimum: 0}
  pet_level: {enum: [auto, 8mm, 6mm, standardized, averaged, dynamic, raw]}
  t1_orientation: {$ref: "#/$defs/orientation"}
  pet_orientation: {$ref: "#/$defs/orientation"}

  registration: {enum: [fast, ants]}
  pet_alignment: {enum: [affine, rigid]}
  pet_reference: {enum: [pons, cerebellum, brain, none]}
  device: {enum: [auto, cpu, cuda]}
  atlas_template: {$ref: "#/$defs/file"}
  atlas_labels: {$ref: "#/$defs/file"}
  atlas_regions: {$ref: "#/$defs/file"}

  # aemvc.learn.protocol checks the values, for `aemvc evaluate` too.
  methods: {type: array, items: {type: string}}
  n_features: {type: integer}
  folds: {type: integer}
  repeats: {type: integer}
  seed: {type: integer}
  missing_rate: {type: number}
  fill: {type: string}
  permutations: {type: integer}
  adjust: {type: array, items: {type: string}}
  harmonize: {type: [string, "null"]}
  validation: {type: string}
  paper_repeats: {type: integer, minimum: 1, maximum: 1000}
