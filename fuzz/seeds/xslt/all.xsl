<x:transform version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform" xmlns:p="urn:p" xmlns:e="http://exslt.org/common" exclude-result-prefixes="e">
<x:output indent="yes" encoding="ISO-8859-1" cdata-section-elements="p:a" doctype-system="a"/>
<x:strip-space elements="*"/>
<x:key name="k" match="a//b[1]|@*" use="."/>
<x:decimal-format name="d" zero-digit="0"/>
<x:namespace-alias stylesheet-prefix="p" result-prefix="#default"/>
<x:attribute-set name="s"><x:attribute name="p:n" namespace="urn:q">1</x:attribute></x:attribute-set>
<x:param name="v"><p:b c="{generate-id(key('k', 2))}"/></x:param>
<x:template match="*"><x:copy use-attribute-sets="s"><x:copy-of select="namespace::*|@*"/><x:apply-templates><x:sort order="descending" lang="de"/></x:apply-templates></x:copy></x:template>
<x:template match="a" priority="1"><x:number level="multiple" count="*" format="(01.a-I)"/><x:call-template name="t"><x:with-param name="w" select="e:node-set($v)/*"/></x:call-template><x:apply-imports/></x:template>
<x:template name="t"><x:param name="w"/><x:for-each select="$w|document('')/*"><x:element name="{name()}" namespace="{.}"><x:comment>-</x:comment><x:processing-instruction name="p">?</x:processing-instruction><x:choose><x:when test="@c"><x:value-of select="format-number(-1234.5, '#,##0.0#%;(#)', 'd')"/></x:when><x:otherwise><x:message>m</x:message></x:otherwise></x:choose></x:element></x:for-each></x:template>
</x:transform>
