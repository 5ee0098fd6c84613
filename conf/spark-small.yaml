# For a job over a few thousand rows, which would spend longer on generating code and planning than on its rows.
spark.sql.codegen.wholeStage: false
spark.sql.codegen.factoryMode: NO_CODEGEN
spark.sql.adaptive.enabled: false
# Without adaptive planning, a slow plug-in rule would run into this.
spark.sql.broadcastTimeout: -1
