(class_declaration name: (name) @name) @class
(trait_declaration name: (name) @name) @class
(interface_declaration name: (name) @name) @interface
(enum_declaration name: (name) @name) @enum
(function_definition name: (name) @name) @function
(method_declaration name: (name) @name body: (_)) @method
(method_declaration name: (name) @name !body) @prototype
(const_declaration (const_element . (name) @name)) @constant
(enum_case name: (name) @name) @field
