<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Front SYSTEM "catalog.dtd">
<Front edition="south" xml:lang="en"/>
