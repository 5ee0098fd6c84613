"""Neural models on CTranslate2: fetched, converted, shipped and placed on a device."""
