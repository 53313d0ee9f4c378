---@meta
--- The shapes of docs/protocol.md. Only the type checker reads this file.

---@alias Cordon.Level "hidden"|"interface"|"readonly"|"confirm"|"explain"|"closed"

---@class Cordon.Zone
---@field start integer
---@field end integer
---@field level Cordon.Level
---@field note? string
---@field privateNote? string
---@field docs? boolean
---@field standIn? string
---@field copyOf? string
---@field altered? boolean
---@field binds? Cordon.Level the level that binds it
---@field head? integer the first line that `binds` binds
---@field label? string
---@field name? string

---@class Cordon.Zones
---@field uri string
---@field root string
---@field path string
---@field version? integer
---@field level? Cordon.Level
---@field rule? string
---@field why? string
---@field fault? boolean
---@field lost? boolean
---@field zones? Cordon.Zone[]

---@class Cordon.Project
---@field root string
---@field files? Cordon.Zones[]
---@field rules? { uri: string, path: string, level: Cordon.Level, note?: string }[]
---@field releases? { id: integer, what: string }[]
---@field error? string

--- What is concealed in a project though nobody locked it.
---@class Cordon.Detected
---@field root string
---@field copies { uri: string, path: string, files: Cordon.Zones[] }[]
---@field secrets { uri: string, path: string, line: integer, token: string, masked: string }[]
---@field closed { cause: string, paths: { uri: string, path: string }[], more?: integer }[]
---@field error? string

--- The argument of a code action that locks lines or unlocks a zone.
---@class Cordon.Offer
---@field uri string
---@field range lsp.Range
---@field level Cordon.Level
---@field from? Cordon.Level

---@class Cordon.Row
---@field start integer
---@field end integer
---@field level? Cordon.Level

---@class Cordon.View
---@field version? integer
---@field text? string
---@field rows? Cordon.Row[]
---@field closed? string

---@class Cordon.Status
---@field root string
---@field model? string
---@field modelProblem? string
---@field running boolean
---@field chat? string
---@field pending integer
---@field canUndo boolean
---@field suggestions { enabled: boolean, on: boolean, why?: string, failing?: boolean }

---@class Cordon.Event
---@field root? string
---@field chat? string
---@field kind string
---@field text string
---@field tool? string
---@field path? string
---@field start? integer
---@field turn? integer

---@class Cordon.Question
---@field root string
---@field chat? string
---@field kind "filter"|"approve"|"ask"
---@field text string
---@field findings? { kind: string, text: string, path?: string }[]
---@field choices? string[]
---@field freeText? boolean

---@class Cordon.Hunk
---@field id string
---@field path string
---@field kind "edit"|"create"|"delete"|"rename"
---@field start integer
---@field old string[]
---@field newStart integer
---@field new string[]
---@field confirm boolean
---@field earlier boolean
---@field runs? boolean
---@field problem? string

---@class Cordon.File
---@field path string
---@field uri string
---@field from string
---@field to string
---@field before string
---@field after string

---@class Cordon.Review
---@field review string
---@field run string
---@field task string
---@field files Cordon.File[]
---@field hunks Cordon.Hunk[]
---@field dropped? string[]
---@field report? { lines: string[], clean: boolean, stale: boolean }

---@class Cordon.Outcome
---@field run string
---@field reply string
---@field refused? string[]
---@field review? Cordon.Review

---@class Cordon.Entry
---@field id integer
---@field time string
---@field kind string
---@field run? string
---@field agent? string
---@field model? string
---@field untraced? integer
---@field files? { path: string, concealed?: integer }[]
---@field concealed integer
---@field characters integer
---@field input_tokens integer
---@field output_tokens integer
---@field status? string
---@field path? string
---@field detail? string
