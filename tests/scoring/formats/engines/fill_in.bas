' Runs in LibreOffice. Each line of the job is a command and its arguments, parted by tabs.
Sub Main
  Dim hidden(0) As New com.sun.star.beans.PropertyValue
  Dim asXlsx(0) As New com.sun.star.beans.PropertyValue
  hidden(0).Name = "Hidden" : hidden(0).Value = True
  asXlsx(0).Name = "FilterName" : asXlsx(0).Value = "Calc MS Excel 2007 XML"
  files = createUnoService("com.sun.star.ucb.SimpleFileAccess")
  job = createUnoService("com.sun.star.io.TextInputStream")
  job.setInputStream(files.openFileRead(Environ("JOB")))
  results = createUnoService("com.sun.star.io.TextOutputStream")
  results.setOutputStream(files.openFileWrite(Environ("JOB") & ".out"))
  On Error GoTo finish
  Do While Not job.isEOF()
    parts = Split(Replace(job.readLine(), Chr(30), Chr(10)) & Chr(9), Chr(9))
    Select Case parts(0)
    Case "open"
      book = StarDesktop.loadComponentFromURL(parts(1), "_blank", 0, hidden())
      book.lockControllers()
      sheet = book.Sheets.getByIndex(0)
    Case "number"
      sheet.getCellRangeByName(parts(1)).setValue(Val(parts(2)))
    Case "text"
      sheet.getCellRangeByName(parts(1)).setString(parts(2))
    Case "read"
      values = sheet.getCellRangeByName(parts(1)).getDataArray()
      For Each row In values
        If VarType(row(0)) = 5 Then shown = "#" & Str(row(0)) Else shown = Replace(row(0), Chr(10), " ")
        results.writeString(shown & Chr(9))
      Next
      results.writeString(Chr(10))
    Case "save"
      book.storeToURL(parts(1), asXlsx())
    Case "close"
      book.close(True)
    End Select
  Loop
finish:
  If Err Then results.writeString("Line " & Erl & ": " & Error$)
  results.closeOutput()
  StarDesktop.terminate()
End Sub
