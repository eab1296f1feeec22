-- Gives each substance an `isomer` fact for every other substance with its formula.
SELECT own.item, other.item AS value
FROM facts AS own
JOIN facts AS other ON other.type = 'formula' AND other.value = own.value AND other.item <> own.item
WHERE own.type = 'formula'
